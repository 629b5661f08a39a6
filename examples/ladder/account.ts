// The page's side of the ladder's own server.

export interface Session {
  readonly user: string;
  readonly token: string;
}

/** Kept for each tab, so that two tabs can be two players. */
export function savedSession(): Session | null {
  return JSON.parse(sessionStorage.getItem('session') ?? 'null');
}

/** With a `form` it posts. It rejects with words for the player. */
export async function ask<Answer>(path: string, form?: Record<string, string>): Promise<Answer> {
  const headers = { authorization: `Bearer ${savedSession()?.token ?? ''}` };
  const answer = await fetch(path, { headers, ...(form && { method: 'POST', body: new URLSearchParams(form) }) })
    .then((response) => response.json())
    .catch(() => ({ error: 'The server cannot be reached.' }));
  if (answer?.error) throw new Error(answer.error);
  return answer;
}

export async function openSession(path: '/sign-in' | '/sign-up', name: string, password: string): Promise<void> {
  sessionStorage.setItem('session', JSON.stringify(await ask<Session>(path, { name, password })));
}

/** The server first, since a token that it still knows is still good. */
export async function endSession(): Promise<void> {
  await ask('/sign-out', {});
  sessionStorage.clear();
}
