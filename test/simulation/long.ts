import { playHistories } from './play';

// npm run test:long -- [count] [seed]
const [count = 10_000, seed] = process.argv.slice(2).map(Number);
if (![count, seed ?? 0].every(Number.isInteger) || count < 1)
	throw new Error('Give a number of histories and a seed, as in: npm run test:long -- 5000 7');

playHistories(count, seed).then(
	(counts) => console.log(`${count} histories broke no promise`, counts),
	(error) => {
		console.error(error);
		process.exitCode = 1;
	},
);
