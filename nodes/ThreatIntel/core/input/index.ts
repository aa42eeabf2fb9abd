export { parseBin } from './bin';
export { cutoffParser, dateParser, type Cutoff } from './date';
export { listOf, someOf } from './list';
export { ipAddressIn, parseDomain, parseEmail, withoutWww } from './names';
export * from './parser';
