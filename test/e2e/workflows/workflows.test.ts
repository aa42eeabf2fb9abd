import { isN8n1 } from '../support/version';
import { Stage } from './stage';
import { describeEditor } from './suites/editor';
import { describeFiles } from './suites/files';
import { describeHotlist } from './suites/hotlist';
import { describeRansomware } from './suites/ransomware';
import { describeReport } from './suites/report';
import { describeSecrets } from './suites/secrets';
import { describeSiem } from './suites/siem';
import { describeSimpleJira } from './suites/simple-jira';
import { describeSync } from './suites/sync';

// The suites are functions because each test file would get an n8n of its own.
const stage = new Stage();

beforeAll(() => stage.open());
afterAll(() => stage.close());

describeFiles(stage);
describeEditor(stage);

describe('in a running n8n', () => {
	beforeEach(() => stage.setScene());
	afterEach(async () => expect(await stage.clearScene()).toEqual([]));

	describeSimpleJira(stage);
	describeRansomware(stage);
	describeSiem(stage);
	describeHotlist(stage);
	if (!isN8n1) describeSync(stage);
	if (!isN8n1) describeReport(stage);
	// Last, so that it searches what all the others left behind.
	describeSecrets(stage);
});
