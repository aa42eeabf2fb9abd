import { runAction } from '../support/n8n';
import { useSandbox } from '../support/service';

const service = useSandbox();

test('a saved node with a resource that the package lacks names the choices, and sends nothing', async () => {
	const saved = { resource: 'case', operation: 'fileInJira' };
	const { error } = await runAction(service.credential, saved, { typeVersion: 2.1 });
	expect(error).toMatchObject({
		message: expect.stringMatching(/Resource.*is not one of its choices/),
		description: expect.stringContaining('dataLeak'),
	});
	expect(service.sandbox.requests).toEqual([]);
});
