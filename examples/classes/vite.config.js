import { trackModules } from 'hitconfirm/plugin';

export default { plugins: [trackModules({ include: 'game/**' })] };
