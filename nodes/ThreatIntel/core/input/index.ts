export { parseBin } from './bin';
export { dateParser } from './date';
export { listOf, someOf } from './list';
export { parseDomain, parseEmail, withoutWww } from './names';
export * from './parser';
