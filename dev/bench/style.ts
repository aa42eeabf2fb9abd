import { createHmac } from 'node:crypto';
import type { Style } from '../../nodes/ThreatIntel/findings/finding';

/** What a node with no options set presents its findings with. */
export const STYLE: Style = {
	revealSecrets: false,
	textFormat: 'plain',
	keyedHash: (text) => createHmac('sha256', 'an API key').update(text).digest(),
};
