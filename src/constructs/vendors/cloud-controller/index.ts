export * from './cloud-controller-manager';
export * from './props';
