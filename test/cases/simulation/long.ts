import { playHistories } from './history';

// npm run test:long:cases -- [count] [first seed]
const [count = 10_000, seed = 1] = process.argv.slice(2).map(Number);
if (![count, seed].every(Number.isInteger) || count < 1)
	throw new Error('Give a number of histories and a seed, as in: npm run test:long:cases -- 5000 7');

console.log(`${count} histories ended with the right tickets`, playHistories(count, seed));
