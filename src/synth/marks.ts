import { Origin } from '../manifest/object';
import { ConstructState } from './state';

/** On the root of an app that holds any of our constructs. */
export const rootHooks = new ConstructState('root-hook', (): { hook?: object } => ({}));

/** On each `ApiObject` that our constructs made, with the file that it was read from, if any. */
export const ownObjects = new ConstructState('own-object', (): { origin?: Origin } => ({}));
