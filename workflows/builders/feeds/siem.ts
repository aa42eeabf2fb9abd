import { expr, httpRequest, loop, output, set, threatIntelTrigger, type Blueprint } from '../canvas';
import { gather, RETRIED } from './nodes';

const trigger = threatIntelTrigger('New event', {
	events: ['credential', 'card', 'vulnerability', 'document', 'cve', 'host', 'port', 'subdomain'],
	statuses: ['new', 'escalated', 'resolved', 'reopened'],
	output: 'ocsf',
	options: {},
});

const envelope = set('Envelope', {
	time: ['number', expr('$json.time / 1000')],
	source: 'threat-intel',
	sourcetype: 'ocsf',
	event: ['object', expr('$json')],
});

const batches = loop('Each 50 events', 50);
const batch = gather('Gather', 'events');

const send = httpRequest(
	'Send to collector',
	{
		method: 'POST',
		url: 'https://siem.example.com:8088/services/collector/event',
		authentication: 'genericCredentialType',
		genericAuthType: 'httpHeaderAuth',
		sendBody: true,
		contentType: 'raw',
		rawContentType: 'application/x-ndjson',
		body: expr(`$json.events.map(event => JSON.stringify(event)).join('\\n')`),
		options: { redirect: { redirect: { followRedirects: false } } },
	},
	RETRIED,
);

export const siem: Blueprint = {
	file: 'siem.json',
	name: 'OCSF events to a SIEM',
	setup: `## OCSF events to a SIEM
Sends OCSF 1.8.0 events, 50 a request, in the form of Splunk's HTTP Event Collector.

**Fill in**
1. The Threat Intel credential and the events, in the trigger.
2. The collector's URL, in **Send to collector**. For another collector, change **Envelope** too.
3. A Header Auth credential there. For Splunk, the name is \`Authorization\` and the value \`Splunk\` and your token, with a space between.

A test run sends up to five current findings for each of the eight events to the real collector.`,
	rows: [[trigger, envelope, batches, batch, send]],
	chains: [
		[trigger, envelope, batches],
		[output(batches, 1), batch, send, batches],
	],
};
