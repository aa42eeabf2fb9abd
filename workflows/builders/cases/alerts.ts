import { _, nodeType, UNPICKED, type Blueprint, type Step } from '../canvas';
import { beside, everyMinute, field, GOES_ON, MADE_BY, SAVES_FAILURES_ONLY, skeleton } from './skeleton';

function alertFile(channel: string, how: string, fillIn: string, send: Step): Blueprint {
	const { rules, rows, chains } = skeleton('Alerts', 'alert', { channel }, [send]);
	return {
		file: `alerts-${channel}.json`,
		name: `Threat Intel: alerts ${how}`,
		setup: `## Alerts ${how}
Tells once of each P1 that \`watch.json\` records, of a case that is stuck or overdue, and of a watch that is unhealthy or silent.

**Fill in** ${fillIn} in **${send.name}**, and publish. The settings are in **${rules.name}**.

A test run sends what the next published run would, which may be nothing. A failed run needs no retry.

${MADE_BY}`,
		rows: beside([[], [_, everyMinute]], rows),
		chains: [[everyMinute, rules], ...chains],
		settings: SAVES_FAILURES_ONLY,
	};
}

const post = nodeType('slack', 2.3)(
	'Send',
	{
		resource: 'message',
		operation: 'post',
		select: 'channel',
		channelId: UNPICKED,
		text: field('text'),
		otherOptions: { includeLinkToWorkflow: false, unfurl_links: false, unfurl_media: false },
	},
	{ ...GOES_ON, blanks: ['channelId'] },
);

const mail = nodeType('emailSend', 2.1)(
	'Send',
	{
		fromEmail: '',
		toEmail: '',
		subject: field('subject'),
		emailFormat: 'text',
		text: field('text'),
		options: { appendAttribution: false },
	},
	{ ...GOES_ON, blanks: ['fromEmail', 'toEmail'] },
);

export const ALERTS = [
	alertFile('slack', 'in Slack', 'the Slack credential and a channel that the app is invited to', post),
	alertFile('mail', 'by mail', 'the SMTP credential, the sender and the recipients', mail),
];
