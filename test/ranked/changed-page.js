// A page that does as it likes. It holds no game: it has a stream of input, and sends what its mood says, where it says.
import { hashText } from '../../src/bytes/hash.js';
import { Command } from '../../src/input/codec.js';
import { codecOf } from '../../src/input/schema.js';
import { DirectLink } from '../../src/ranked/direct-link.js';
import { InputLog } from '../../src/record/input-log.js';
import { input } from './table.js';

const codec = codecOf(input);
const PERIOD = 1000 / 60;

/** How it behaves unless a mood says otherwise. Times are milliseconds. */
export const CALM = {
  /** How far behind the server's clock it logs, or with `speed` how fast its own clock runs. */
  lateBy: 0,
  speed: undefined,
  /** It logs no more than this many ticks past the opponent's log. */
  aheadBy: Infinity,
  /** The gap between two of its messages, and the share of them that it drops or sends out of order. */
  sendEvery: 50,
  drops: 0,
  /** What it sends directly: `truth`, `lies`, `garbage` or `nothing`. */
  direct: 'truth',
  /** The command that rides on its next input. */
  command: Command.none,
  /** Changes each message to the server. */
  forge: (message) => message,
  /** What it does once: `quit`, `reload` or `reconnect`. */
  deed: undefined,
};

export function changedPage({ network, connect }, player, random, honestCheck = () => undefined) {
  const [logged, told] = [new InputLog(codec), new InputLog(codec)];
  const link = new DirectLink(network.transport(`${player}`), `${1 - player}`, hashText('match'), codec);
  const page = { mood: CALM, hits: 0.5, terms: undefined, isOver: false };
  let [socket, news, heardAt, sent, sentAt, time, hand] = [undefined, undefined, 0, 0, 0, 0, {}];
  const hear = (message) => {
    if (message.type === 'verdict') page.isOver = true;
    else if (message.type === 'error') login(page.terms?.page);
    else if (message.type === 'log') [news, heardAt] = [message, network.now];
    else {
      page.terms = message;
      sent = message.ends[player];
      if (!message.picked[player]) socket.send(page.mood.forge({ type: 'pick', name: '', data: undefined }));
    }
  };
  const login = (number) => {
    if (socket) socket.isOpen = false;
    socket = connect(player, number, hear);
  };
  const tick = () => {
    if (page.isOver) return;
    network.at(network.now + PERIOD, tick);
    const { lateBy, speed, sendEvery, drops, direct, command, forge, deed } = page.mood;
    if (deed === 'quit') socket.send({ type: 'quit' });
    else if (deed) login(deed === 'reload' ? undefined : page.terms?.page);
    if (deed) page.mood = { ...page.mood, deed: undefined };
    if (!page.terms?.start) return;
    const clock = news ? network.now - heardAt + news.time - news.epoch : 0;
    time = speed === undefined ? clock - lateBy : time + speed * PERIOD;
    while (told.end < Math.max(1, time / PERIOD + Math.max(0, speed === undefined ? lateBy / PERIOD : 0))) {
      if (random() < 0.15) hand = { hit: random() < page.hits, move: Math.floor(3 * random()) };
      logged.add(codec.pack(hand, page.mood.command));
      told.add(direct === 'lies' ? codec.pack({ ...hand, hit: !hand.hit }, Command.none) : logged.real(logged.end - 1));
      if (command) page.mood = { ...page.mood, command: Command.none };
    }
    if (direct === 'garbage') {
      const bytes = Uint8Array.from({ length: 1 + 40 * random() }, () => 256 * random());
      link.transport.send(link.peer, bytes, random() < 0.2);
    } else if (direct !== 'nothing') link.send(told, sent, 0, network.now);
    if (network.now - sentAt < sendEvery - 1) return;
    const most = (news?.ends[1 - player] ?? 0) + page.mood.aheadBy;
    const end = Math.max(sent, Math.min(logged.end, most, Math.max(1, Math.ceil(time / PERIOD))));
    const inputs = logged.read(sent * codec.size, (end - sent) * codec.size);
    const has = [...(news?.ends ?? [0, 0]).map((ticks) => ticks * codec.size), 0];
    const message = { type: 'inputs', from: sent, inputs, has, corrections: news?.correction?.number ?? 0 };
    const whole = forge({ ...message, sentAt: network.now, isLoading: false, ...honestCheck() });
    [sent, sentAt] = [end, network.now];
    if (random() >= drops) socket.send(whole);
    else if (random() < 0.5) network.at(network.now + 200 * random(), () => socket.send(whole));
  };
  login(undefined);
  tick();
  return page;
}
