import { hash } from 'node:crypto';
import type { Html } from '../../../nodes/ThreatIntel/core/html';
import type { Download } from './call';
import { STYLE } from './pages/style';

export interface Reply {
	status: number;
	headers: Record<string, string | string[]>;
	body: string | AsyncIterable<string>;
}

const STYLE_HASH = hash('sha256', STYLE.text.replace(/<\/?style>/g, ''), 'base64');

/** The pages share the origin of n8n's editor, so no script may ever run. A referrer would give the visit's key away. */
const HEADERS = {
	'content-security-policy': `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`,
	'referrer-policy': 'no-referrer',
	'cache-control': 'no-store',
	'cross-origin-opener-policy': 'same-origin',
	'cross-origin-resource-policy': 'same-origin',
	'x-content-type-options': 'nosniff',
};

export const htmlReply = (status: number, { text }: Html): Reply => ({
	status,
	headers: { ...HEADERS, 'content-type': 'text/html; charset=utf-8' },
	body: text,
});

export const redirectTo = (location: string): Reply => ({
	status: 303,
	headers: { ...HEADERS, location },
	body: '',
});

export const downloadReply = ({ fileName, type, content }: Download): Reply => ({
	status: 200,
	headers: {
		...HEADERS,
		'content-type': `${type}; charset=utf-8`,
		'content-disposition': `attachment; filename="${fileName}"`,
	},
	body: content,
});

export const withCookie = (reply: Reply, cookie: string): Reply => ({
	...reply,
	headers: { ...reply.headers, 'set-cookie': [reply.headers['set-cookie'] ?? [], cookie].flat() },
});
