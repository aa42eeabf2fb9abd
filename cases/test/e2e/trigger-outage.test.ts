import { expectCardsBlockedThroughOutage } from './support/own-systems';
import { useStage } from './support/stage';

const stage = useStage();

test('149 of 150 cards are blocked unaided after an outage, and the last is reported', async () => {
	await expectCardsBlockedThroughOutage(stage);
}, 300_000);
