export * from './device-plugin';
export * from './device-plugin-config';
export * from './props';
