import { playHistories, shrinkHistory } from './play';

// npm run test:long -- [count] [seed] [number of the one history to shrink]
const [count = 10_000, seed, number] = process.argv.slice(2).map(Number);
if (![count, seed ?? 0, number ?? 0].every(Number.isInteger) || count < 1)
	throw new Error('Give a number of histories and a seed, as in: npm run test:long -- 5000 7');

async function main() {
	if (number !== undefined) return await shrinkHistory(number, seed);
	const { counts, failures } = await playHistories(count, seed);
	console.log(`${count} histories came to`, counts);
	if (failures.length > 0) throw new Error(failures.join('\n'));
	console.log('They broke no promise.');
}

main().catch((error) => {
	console.error(error);
	process.exitCode = 1;
});
