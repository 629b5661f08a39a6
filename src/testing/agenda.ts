interface Appointment {
  readonly at: number;
  readonly order: number;
  readonly run: () => void;
}

/** Callbacks in order of time, and of scheduling among equal times: a binary heap. */
export class Agenda {
  private readonly heap: Appointment[] = [];
  private added: number = 0;

  get nextAt(): number {
    return this.heap[0]?.at ?? Number.POSITIVE_INFINITY;
  }

  add(at: number, run: () => void): void {
    const { heap } = this;
    const appointment = { at, order: this.added++, run };
    let i = heap.length;
    for (; i > 0 && isBefore(appointment, heap[(i - 1) >> 1]); i = (i - 1) >> 1) heap[i] = heap[(i - 1) >> 1];
    heap[i] = appointment;
  }

  runNext(): void {
    const { heap } = this;
    const first = heap[0];
    const last = heap.pop() as Appointment;
    let i = 0;
    for (let child = 1; child < heap.length; i = child, child = 2 * i + 1) {
      if (child + 1 < heap.length && isBefore(heap[child + 1], heap[child])) child++;
      if (!isBefore(heap[child], last)) break;
      heap[i] = heap[child];
    }
    if (heap.length) heap[i] = last;
    first.run();
  }
}

function isBefore(a: Appointment, b: Appointment): boolean {
  return a.at < b.at || (a.at === b.at && a.order < b.order);
}
