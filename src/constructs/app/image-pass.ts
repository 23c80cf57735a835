import { IConstruct } from 'constructs';
import { appendCollected, COLLECT_VARIABLE } from '../../core/image/collected';
import type { FoundImage } from '../../core/image/places';
import { Policy } from '../../core/image/policy';
import type { RewriteRun } from '../../core/image/rewrite-run';
import type { Rewriter } from '../../core/image/rewriter';
import { Sourced } from '../../core/kube/object';
import { InputError } from '../../core/util/errors';
import { Json } from '../../core/util/json';
import { VENDORS } from '../../core/vendors';
import { ConstructState } from '../cdk8s-adapter/state';
import { warn } from '../props/diagnostics';
import { sideOutputs, SynthPass } from './pass';

/** On a construct, the policies that are its children, the latest first. */
const ownPolicies = new ConstructState('image-policies', (): Policy[] => []);
/** On the root, each construct that has a policy. */
const policyScopes = new ConstructState('image-policy-scopes', () => new Set<IConstruct>());

export function addPolicy(scope: IConstruct, policy: Policy): void {
  ownPolicies.of(scope).unshift(policy);
  policyScopes.of(scope.node.root).add(scope);
}

/** Applies each `ImagePolicy` to the objects under its parent, and counts side outputs as matches. Returns errors. */
export function rewriteImages({ root, clusters, isDraft }: SynthPass): string[] {
  const scopes = [...(policyScopes.peek(root) ?? [])];
  if (scopes.length === 0) return [];
  const pass = new ImagePass(root);
  // A policy over no objects still has a lock file to read, or to empty.
  for (const scope of scopes) pass.rewriterFor(scope);
  for (const { objects } of clusters) pass.rewrite(objects, ({ construct }) => construct);
  if (isDraft) return [];
  for (const output of sideOutputs.peek(root) ?? []) {
    if (pass.rewriterFor(output.construct)) pass.rewrite(output.documents(), () => output.construct);
  }
  pass.run.findHidden();
  for (const policy of scopes.flatMap((scope) => ownPolicies.of(scope))) pass.run.reportUnused(policy);
  return pass.finish();
}

/** Applies the policies above `construct` to a bundle's or catalog's documents, in place. Throws on an error. */
export function rewriteSideOutput(construct: IConstruct, documents: readonly Sourced<Json>[]): void {
  if (!policyScopes.peek(construct.node.root)) return;
  const pass = new ImagePass(construct.node.root);
  if (pass.rewriterFor(construct)) pass.rewrite(documents, () => construct);
  pass.run.findHidden();
  const errors = pass.finish();
  if (errors.length > 0) throw new InputError(errors.join('\n'));
}

/** Finds images as the policies above `construct` see them, if there are any. */
export function imageFinderAt(construct: IConstruct): (document: Sourced<Json>) => FoundImage[] {
  const pass = new ImagePass(construct.node.root);
  const rewriter = pass.rewriterFor(construct) ?? pass.run.rewriter([]);
  return (document) => rewriter.find(document);
}

/** Whether `lock` or `copy-list` is running the app, in which case `write` must write nothing. */
export function isCollecting(): boolean {
  return Boolean(process.env[COLLECT_VARIABLE]);
}

class ImagePass {
  public readonly run: RewriteRun;
  private readonly rewriters = new Map<IConstruct, Rewriter>();

  constructor(private readonly root: IConstruct) {
    // An app with no policy need not load the search.
    const { RewriteRun } = require('../../core/image/rewrite-run') as typeof import('../../core/image/rewrite-run');
    this.run = new RewriteRun(VENDORS, isCollecting());
  }

  public rewriterFor(construct: IConstruct): Rewriter | undefined {
    let scope: IConstruct | undefined = construct;
    while (scope && !ownPolicies.peek(scope)) scope = scope.node.scope;
    if (!scope) return undefined;
    let rewriter = this.rewriters.get(scope);
    if (!rewriter) {
      rewriter = this.run.rewriter([...scope.node.scopes].reverse().flatMap((above) => ownPolicies.peek(above) ?? []));
      this.rewriters.set(scope, rewriter);
    }
    return rewriter;
  }

  /** Rewrites the documents of one cluster, bundle or catalog. */
  public rewrite<T extends Sourced<Json>>(documents: readonly T[], ownerOf: (document: T) => IConstruct): void {
    this.run.rewrite(documents, (document) => this.rewriterFor(ownerOf(document)));
  }

  /** Prints the warnings, records the images if they are wanted, and returns the errors. */
  public finish(): string[] {
    for (const warning of this.run.warnings.values()) warn(this.root, warning);
    if (this.run.isCollecting) appendCollected(process.env[COLLECT_VARIABLE]!, this.run.collected);
    return [...this.run.errors.values()];
  }
}
