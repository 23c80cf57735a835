export * from './codeflare-operator';
export * from './config-props';
export * from './operator-props';
export * from './resource-props';
export * from './resources';
