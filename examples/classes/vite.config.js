import { signaling, trackModules } from 'hitconfirm/plugin';

export default { plugins: [signaling(), trackModules({ include: 'game/**' })] };
