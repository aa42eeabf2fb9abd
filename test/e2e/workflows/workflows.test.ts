import { isN8n1 } from '../support/version';
import { Stage } from './stage';
import { describeAlerts } from './suites/alerts';
import { describeCases } from './suites/cases';
import { describeContainment } from './suites/containment';
import { describeDashboard } from './suites/dashboard';
import { describeEditor } from './suites/editor';
import { describeFiles } from './suites/files';
import { describeHotlist } from './suites/hotlist';
import { describeKnownExploited } from './suites/known-exploited';
import { describeLog } from './suites/log';
import { describeReport } from './suites/report';
import { describeSecrets } from './suites/secrets';
import { describeSiem } from './suites/siem';
import { describeSimpleJira } from './suites/simple-jira';
import { describeSync } from './suites/sync';
import { describeTickets } from './suites/tickets';
import { describeVersion1 } from './suites/version1';

// The suites are functions because each test file would get an n8n of its own.
const stage = new Stage();

beforeAll(() => stage.open());
afterAll(() => stage.close());

describeFiles(stage);
describeEditor(stage);

describe('in a running n8n', () => {
	beforeEach(() => stage.setScene());
	afterEach(async () => expect(await stage.clearScene()).toEqual([]));

	if (!isN8n1) describeTickets(stage);
	if (!isN8n1) describeCases(stage);
	if (!isN8n1) describeLog(stage);
	if (!isN8n1) describeAlerts(stage);
	describeSimpleJira(stage);
	describeVersion1(stage);
	describeSiem(stage);
	describeHotlist(stage);
	if (!isN8n1) describeSync(stage);
	if (!isN8n1) describeReport(stage);
	if (!isN8n1) describeDashboard(stage);
	if (!isN8n1) describeKnownExploited(stage);
	if (!isN8n1) describeContainment(stage);
	// Last, so that it searches what all the others left behind.
	describeSecrets(stage);
});
