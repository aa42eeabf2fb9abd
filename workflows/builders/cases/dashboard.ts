import type { INodeParameters } from 'n8n-workflow';
import { FORM_FIELDS } from '../../../nodes/ThreatIntel/actions/case/dashboard';
import { DECISIONS } from '../../../nodes/ThreatIntel/cases/decision';
import { PAGES } from '../../../nodes/ThreatIntel/cases/pages/parts';
import {
	_,
	byId,
	call,
	expr,
	nodeType,
	noOp,
	note,
	stableId,
	whenCalled,
	type Blueprint,
	type Step,
} from '../canvas';
import { beside, field, MADE_BY, SAVES_FAILURES_ONLY, skeleton } from './skeleton';

const input = (fieldName: keyof typeof FORM_FIELDS, fieldType: string, more: INodeParameters = {}) => ({
	fieldLabel: FORM_FIELDS[fieldName],
	fieldType,
	fieldName,
	...more,
});

const choices = (labels: Record<string, string>) => ({
	fieldOptions: { values: Object.values(labels).map((option) => ({ option })) },
});

function form(
	name: string,
	path: string,
	buttonLabel: string,
	text: INodeParameters,
	values: INodeParameters[],
) {
	return nodeType('formTrigger', 2.6)(
		name,
		{
			authentication: 'n8nUserAuth',
			...text,
			formFields: { values },
			options: { appendAttribution: false, buttonLabel, path },
		},
		{ webhookId: stableId(name) },
	);
}

const view = form(
	'Dashboard form',
	'threat-intel-main',
	'Show',
	{
		formTitle: 'Threat Intel',
		formDescription: 'Name a case, or choose a page. Without dates it covers 13 weeks.',
	},
	[
		input('case', 'text', { placeholder: 'e.g. SEC-12' }),
		input('page', 'dropdown', { ...choices(PAGES), defaultValue: PAGES.overview }),
		input('from', 'date'),
		input('to', 'date'),
	],
);

// All that decides is in sight, so that no prepared link can make someone decide unawares.
const exception = form(
	'Exception form',
	'threat-intel-main-exception',
	'Record under my name',
	{
		formTitle: 'Make or end an exception',
		formDescription:
			'While it lasts, nobody is disturbed. What is still open comes back after its last day, or at once if it turns worse. Ending one needs no day.',
	},
	[
		input('subject', 'text', { requiredField: true }),
		input('decision', 'dropdown', { ...choices(DECISIONS), requiredField: true }),
		input('reason', 'textarea', { requiredField: true }),
		input('until', 'date'),
		{ fieldType: 'hiddenField', fieldName: 'shown' },
	],
);

const make = call('Make page', { workflowId: byId(expr('$workflow.id')), options: {} });

const show = nodeType('form', 2.5)(
	'Show page',
	{
		operation: 'completion',
		respondWith: 'showText',
		responseText: field('html'),
		limitWaitTime: true,
		resumeAmount: 10,
		resumeUnit: 'minutes',
	},
	{ webhookId: stableId('Show page') },
);

const called = whenCalled('When called');
const page = noOp('Page');

const pathOf = ({ name }: Step) => expr(`$('${name}').params.options.path`);

const { rules, rows, chains } = skeleton('Serve', 'dashboard', {
	dashboardPath: pathOf(view),
	exceptionPath: pathOf(exception),
});
rules.blanks = ['deciders'];

const why = note(
	'### Why it calls itself\nn8n saves an execution that shows a page. The log is read in a second one, which need not be saved.',
);

export const dashboard: Blueprint = {
	file: 'dashboard.json',
	name: 'Threat Intel: dashboard',
	setup: `## Dashboard
Serves the overview, each case's history and the audit export behind n8n's sign-in, and records exceptions.

**Fill in** the addresses of the n8n users who may decide and who may look, in **${rules.name}**, and publish. Then open the Production URL of **${view.name}**.

For another tenant, also give both forms a **Form Path** of their own. A test run records exceptions for real.

${MADE_BY}`,
	rows: [[view, make, show, _, why], [exception], ...beside([[_, _, _, page], [called]], rows)],
	chains: [[view, make, show], [exception, make], [called, rules, page], ...chains],
	settings: SAVES_FAILURES_ONLY,
};
