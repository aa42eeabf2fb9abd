export { parseBin } from './bin';
export { cutoffParser, type Cutoff } from './date';
export { listOf, someOf } from './list';
export { ipAddressIn, parseDomain, parseEmail, parseWatchedDomain, withoutWww } from './names';
export * from './parser';
