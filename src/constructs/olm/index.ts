export * from './bundle';
export * from './catalog';
export * from './catalog-source';
export * from './cluster-catalog';
export * from './cluster-extension';
export * from './subscription';
