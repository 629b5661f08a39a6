import { signaling } from 'hitconfirm/plugin';

export default { plugins: [signaling()] };
