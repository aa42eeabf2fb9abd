import type { Resource } from '../operation';
import { cardHotlist } from './cardHotlist';
import { posture } from './posture';

export const report: Resource = {
	choice: { name: 'Report', description: 'Files and mails that sum up what the service lists' },
	defaultOperation: 'posture',
	operations: { cardHotlist, posture },
};
