export * from './operator';
export * from './props';
export * from './scope';
