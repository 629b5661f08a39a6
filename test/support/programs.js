import { existsSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const PROGRAMS = {
  chromium: {
    names: ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'],
    places: [
      '/Applications/Chromium.app/Contents/MacOS/Chromium',
      '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
      'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
    ],
    install: 'apt-get install chromium, or install Google Chrome',
  },
  firefox: {
    names: ['firefox-esr', 'firefox'],
    places: ['/Applications/Firefox.app/Contents/MacOS/firefox', 'C:\\Program Files\\Mozilla Firefox\\firefox.exe'],
    install: 'apt-get install firefox-esr',
  },
  git: { names: ['git'], install: 'apt-get install git' },
  jsc: { names: ['jsc'], install: 'apt-get install libjavascriptcoregtk-4.0-bin' },
  redis: { names: ['redis-server'], install: 'apt-get install redis-server' },
  ip: { names: ['ip'], install: 'apt-get install iproute2' },
  nft: { names: ['nft'], install: 'apt-get install nftables' },
  nsenter: { names: ['nsenter'], install: 'apt-get install util-linux' },
  openssl: { names: ['openssl'], install: 'apt-get install openssl' },
  unshare: { names: ['unshare'], install: 'apt-get install util-linux' },
  turnserver: { names: ['turnserver'], install: 'apt-get install coturn' },
  vde_switch: { names: ['vde_switch'], install: 'apt-get install vde-switch' },
  webkit: { names: ['WebKitWebDriver'], install: 'apt-get install webkit2gtk-driver' },
  xvfb: { names: ['xvfb-run'], install: 'apt-get install xvfb xauth' },
  wirefilter: { names: ['wirefilter'], install: 'apt-get install vde-wirefilter' },
};

const settingOf = (program) => `${program.toUpperCase()}_BIN`;

/** The path of a system program, from its setting (such as CHROMIUM_BIN) or else from PATH. Undefined if missing. */
export function findProgram(program, env = process.env) {
  const { names, places = [] } = PROGRAMS[program];
  const files = names.flatMap((name) => [name, `${name}.exe`]);
  const onPath = (env.PATH ?? '').split(delimiter).flatMap((folder) => files.map((file) => join(folder, file)));
  const chosen = env[settingOf(program)];
  return (chosen ? [chosen] : [...onPath, ...places]).find((path) => existsSync(path) && statSync(path).isFile());
}

export function howToInstall(program) {
  const { install } = PROGRAMS[program];
  return `${program} was not found: ${install} (or set ${settingOf(program)} to its path)`;
}

/** Says why a suite is skipped, and returns false. With CI=true it throws, since CI must run everything. */
export function cannotRun(suite, why, env = process.env) {
  if (env.CI === 'true') throw new Error(`"${suite}" cannot run. ${why}`);
  process.stderr.write(`SKIPPED "${suite}". ${why}\n`);
  return false;
}

/** Whether the suite can run. */
export function hasProgram(program, suite, env = process.env) {
  return Boolean(findProgram(program, env)) || cannotRun(suite, howToInstall(program), env);
}
