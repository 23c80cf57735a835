import { IConstruct } from 'constructs';
import { NodePool } from '../manifest/taints';
import { ConstructState } from './state';

export interface NodePoolUse {
  readonly user: IConstruct;
  readonly pool: NodePool;
}

/** Kept on the root: each use of a `NodeTarget`. */
export const nodePools = new ConstructState('node-pools', (): NodePoolUse[] => []);
