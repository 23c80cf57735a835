import { IConstruct } from 'constructs';
import { printable } from '../../core/util/errors';
import { ConstructState } from '../cdk8s-adapter/state';

const printed = new ConstructState('warnings', () => new Set<string>());

/** The path that a construct has, or will have once it is made, for errors thrown before `super()`. */
export function pathOf(scope: IConstruct, id: string): string {
  return scope.node.path === '' ? id : `${scope.node.path}/${id}`;
}

/** Prints a warning on stderr, once for each app. The message names its own place. */
export function warn(scope: IConstruct, message: string): void {
  const seen = printed.of(scope.node.root);
  if (seen.has(message)) return;
  seen.add(message);
  console.warn(`warning: ${printable(message)}`);
}
