import { NodeConnectionTypes, type ExpressionString } from 'n8n-workflow';
import type { DescribedResource } from '../operation';
import { alert } from './alert';
import { CONTAIN_OPERATIONS } from './contain';
import { dashboard } from './dashboard';
import { knownExploited } from './knownExploited';
import { fileInJira, fileInServiceNow, fileInTheHive } from './desks';
import { BULK_TABLE, TENANT, type CaseOperation } from './operation';
import { record } from './record';
import { report } from './report';

export const CASE_OPERATIONS: Record<string, CaseOperation> = {
	alert,
	...CONTAIN_OPERATIONS,
	dashboard,
	knownExploited,
	fileInJira,
	fileInServiceNow,
	fileInTheHive,
	record,
	report,
};

const eachOperation = <T>(convert: (operation: CaseOperation) => T): Record<string, T> =>
	Object.fromEntries(Object.entries(CASE_OPERATIONS).map(([name, operation]) => [name, convert(operation)]));

export const caseResource: DescribedResource = {
	choice: { name: 'Case', description: 'The rules of the ticket, alert and containment workflows' },
	defaultOperation: 'record',
	notice:
		"This node sends no request. Each of its outputs hands a step to another node, whose result comes back. Start from a file in the package's folder 'workflows', where they are connected.",
	operations: eachOperation(({ choice, fields }) => ({ choice, fields: [TENANT, ...fields, BULK_TABLE] })),
};

const { Main } = NodeConnectionTypes;
const LABELS = JSON.stringify(eachOperation(({ steps }) => ['Done', ...steps]));

export const ACTION_OUTPUTS: ExpressionString = `={{ $parameter["resource"] === "case" ? ((${LABELS})[$parameter["operation"]] ?? ["Done"]).map((displayName) => ({ type: "${Main}", displayName })) : ["${Main}"] }}`;
