export const STATUSES = ['new', 'escalated', 'relisted', 'resolved', 'reopened'] as const;

export type Status = (typeof STATUSES)[number];
