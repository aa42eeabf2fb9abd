import { expr, loop, nodeType, output, set, threatIntelTrigger, UNPICKED, type Blueprint } from '../canvas';

function post(name: string, text: string) {
	const otherOptions = { includeLinkToWorkflow: false, unfurl_links: false, unfurl_media: false };
	return nodeType('slack', 2.3)(
		name,
		{ resource: 'message', operation: 'post', select: 'channel', channelId: UNPICKED, text, otherOptions },
		{ retryOnFail: true, maxTries: 3, waitBetweenTries: 2000, blanks: ['channelId'] },
	);
}

const trigger = threatIntelTrigger('P1 groups', {
	events: ['credential', 'card', 'vulnerability'],
	output: 'group',
	options: { minPriority: 'P1', textFormat: 'slack' },
});

const each = loop('Each group');
const postGroup = post('Post group', '=:rotating_light: {{ $json.title }}\n\n{{ $json.description }}');
const pace = nodeType('wait', 1.1)("Keep to Slack's pace", { amount: 1, unit: 'seconds' });

const failed = nodeType('errorTrigger', 1)('A workflow failed');

const ERROR = '($json.trigger ?? $json.execution).error';
const describe = set('Describe failure', {
	text: `={{ $json.workflow.name }} {{ $json.trigger ? 'cannot poll, and may be missing findings' : 'failed' }}.\n{{ ${ERROR}.message }}\n{{ ${ERROR}.description ?? '' }}`,
	url: expr(`$json.execution?.url ?? ''`),
});

const ESCAPED = `$json.text.slice(0, 700).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').trim()`;
const postFailure = post('Post failure', `=:warning: {{ ${ESCAPED} }}\n{{ $json.url }}`);

export const slack: Blueprint = {
	file: '4-p1-groups-to-slack.json',
	name: 'P1 groups and failures to Slack',
	setup: `## P1 groups and failures to Slack
**Fill in**
1. The Threat Intel credential, in the trigger.
2. The Slack credential and a channel, in both Slack nodes. Invite the app to the channel.

**A test run posts for real**, for up to fifteen current findings: five of each event.

The lower row reports this workflow's failures, such as a revoked key. To hear of another workflow's too, choose this one as the **Error Workflow** in its settings.`,
	rows: [
		[trigger, each, postGroup, pace],
		[failed, describe, postFailure],
	],
	chains: [
		[trigger, each],
		[output(each, 1), postGroup, pace, each],
		[failed, describe, postFailure],
	],
};
