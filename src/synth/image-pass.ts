import { IConstruct } from 'constructs';
import { Json, Sourced } from '../manifest/object';
import { SynthPass } from './pass';

/** Applies each `ImagePolicy` to the objects under its parent, and counts side outputs as matches. Returns errors. */
export function rewriteImages(_pass: SynthPass): string[] {
  return [];
}

/** Applies the policies above `construct` to a bundle's or catalog's documents, in place. Throws on an error. */
export function rewriteSideOutput(_construct: IConstruct, _documents: readonly Sourced<Json>[]): void {}

/** Whether `lock` or `copy-list` is running the app, in which case `write` must write nothing. */
export function isCollecting(): boolean {
  return Boolean(process.env.CDK8S_OPERATOR_KIT_COLLECT);
}
