export * from './layout';
export * from './nodes';
export * from './workflow';
