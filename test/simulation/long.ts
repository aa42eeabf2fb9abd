import { playHistories } from './play';

const HISTORIES = 10_000;

// Outside jest, whose hooks on every promise would make it take three times as long.
playHistories(HISTORIES).then(
	(counts) => console.log(`${HISTORIES} histories broke no promise`, counts),
	(error) => {
		console.error(error);
		process.exitCode = 1;
	},
);
