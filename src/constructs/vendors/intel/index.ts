export * from './enums';
export * from './operator';
export * from './plugin';
export * from './plugin-props';
export * from './plugins';
