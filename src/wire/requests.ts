import { show } from '../base/error.js';
import { decode, isRecord } from '../bytes/msgpack.js';
import { Refusal } from './refusal.js';
import { type ClientMessage, clientSchemas, readWith, SIGNALING_VERSION } from './signaling.js';

export type Request<Type extends ClientMessage['type']> = Extract<ClientMessage, { type: Type }>;

const FROM_CLIENT = clientSchemas();

/** Throws a `Refusal`. */
export function readClientMessage(bytes: Uint8Array): ClientMessage {
  try {
    const value = decode(bytes);
    if (isRecord(value) && value.type === 'hello' && value.version !== SIGNALING_VERSION) {
      const versions = `the server speaks ${SIGNALING_VERSION} and the client ${show(value.version)}`;
      const older = Number(value.version) > SIGNALING_VERSION ? 'on the server' : 'in the game, and reload the page';
      throw new Refusal('signaling-version', `Signaling versions differ: ${versions}. Update hitconfirm ${older}`);
    }
    return readWith(FROM_CLIENT, value);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal('malformed', (error as Error).message);
  }
}
