import { KubeObject, Sourced } from '../kube/object';
import { ObjectSet, operandsOf, OperandVendor } from '../kube/object-set';
import { InputError, nearest, show } from '../util/errors';
import { Json } from '../util/json';
import { Collected } from './collected';
import { findDefaults } from './find';
import { installedFromCatalogs } from './gaps';
import { LOCK_COMMAND, Pins, readLockFile } from './lock-file';
import { Occurrence } from './places';
import { isUnder, NARROWER_TARGET, Policy, Rule } from './policy';
import { ImageReference, pinKeyOf, repositoryOf } from './reference';
import { RewriteContext, Rewriter } from './rewriter';
import { ImageVendor } from './vendor';

/** One application of policies to a set of documents: it reads each lock file once, and gathers what happened. */
export class RewriteRun implements RewriteContext {
  public readonly used = new Set<object>();
  public readonly errors = new Map<string, string>();
  public readonly warnings = new Map<string, string>();
  private readonly rewriters: Rewriter[] = [];
  /** The packages of the catalogs that have been rewritten. */
  private readonly packages = new Set<string>();
  private readonly clusters: { objects: ObjectSet; rewriterOf: (object: KubeObject) => Rewriter | undefined }[] = [];
  private readonly locks = new Map<string, Pins | undefined>();

  constructor(
    public readonly vendors: readonly (ImageVendor & OperandVendor)[],
    public readonly isCollecting: boolean,
  ) {}

  public get collected(): Collected[] {
    return this.rewriters.map(({ collected }) => collected);
  }

  /** @param policies the nearest first */
  public rewriter(policies: readonly Policy[]): Rewriter {
    const rewriter = new Rewriter(policies, this);
    this.rewriters.push(rewriter);
    return rewriter;
  }

  /** Rewrites the documents of one cluster, bundle or catalog, in place. */
  public rewrite<T extends Sourced<Json>>(
    documents: readonly T[],
    rewriterFor: (document: T) => Rewriter | undefined,
  ): void {
    const { vendors } = this;
    // A catalog's entries are not Kubernetes objects.
    const objects = new ObjectSet(documents.filter(({ object }) => typeof object?.apiVersion === 'string'));
    // Vendors know an operator's release by its image, which a rule may change.
    const defaults = findDefaults(objects, vendors);
    const afterwards = vendors.flatMap(({ images }) => images?.aroundRewrite?.(objects) ?? []);
    for (const document of documents) {
      rewriterFor(document)?.rewrite(document, objects, defaults.get(document.object));
      if (document.object?.schema === 'olm.bundle') this.packages.add(document.object.package);
    }

    let byObject: Map<Json, T> | undefined;
    const rewriterOf = (object: Json): Rewriter | undefined => {
      byObject ??= new Map(documents.map((document) => [document.object, document]));
      const document = byObject.get(object);
      return document && rewriterFor(document);
    };
    const policyCount = (object: KubeObject): number => rewriterOf(object)?.policies.length ?? 0;
    for (const error of afterwards.flatMap((finish) => finish(policyCount))) this.errors.set(error, error);
    this.clusters.push({ objects, rewriterOf });
  }

  /** Looks for the images that no document names. Call once every document has been rewritten. */
  public findHidden(): void {
    if (!this.isCollecting && !this.rewriters.some(({ gaps }) => gaps.isWatching)) return;
    for (const { objects, rewriterOf } of this.clusters) {
      for (const { workload, madeFrom } of operandsOf(objects, this.vendors)) {
        rewriterOf(madeFrom.object)?.collectOperand(workload, madeFrom);
      }
      const ofVendors = this.vendors.flatMap(({ images }) => images?.hiddenIn?.(objects) ?? []);
      for (const hidden of [...installedFromCatalogs(objects, this.packages), ...ofVendors]) {
        rewriterOf(hidden.at.object)?.gaps.hidden(hidden);
      }
    }
  }

  public pinsOf({ where, lockFile }: Policy): Pins | undefined {
    if (!this.locks.has(lockFile!)) this.locks.set(lockFile!, this.readPins(where, lockFile!));
    return this.locks.get(lockFile!);
  }

  /** Call once every document under the policy has been rewritten. */
  public reportUnused(policy: Policy): void {
    const seen = this.rewriters.flatMap((rewriter) => (rewriter.policies.includes(policy) ? rewriter.seen : []));
    for (const error of unusedRuleErrors(policy, this.used, seen)) this.errors.set(error, error);
    for (const warning of unusedSiteWarnings(policy, this.used)) this.warnings.set(warning, warning);
  }

  private readPins(where: string, file: string): Pins | undefined {
    try {
      const pins = readLockFile(file);
      if (pins || this.isCollecting) return pins;
      this.errors.set(file, `${where}: lockFile ${file} does not exist. Run "${LOCK_COMMAND}" to make it.`);
      // Each image that needs an entry is then named too.
      return new Map();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.errors.set(file, `${where}: ${error.message}`);
      return undefined;
    }
  }
}

const FIX = 'Correct or remove it, or set allowUnusedRules.';

/** A prop that matched nothing, and what to tell of it. */
type Miss = [prop: string, fault: string];

/** An error for each rule of a policy that is not in `used`. `seen` holds the images under the policy. */
function unusedRuleErrors(policy: Policy, used: ReadonlySet<object>, seen: readonly Occurrence[]): string[] {
  if (policy.allowUnusedRules) return [];
  const image = (suggestion: string | undefined): string => imageFault(policy, suggestion);
  const misses: Miss[] = [
    ...unused(policy.containers, used).map(([name, { prop }]): Miss => [prop, containerFault(name, seen)]),
    ...unused(policy.overrides, used).map(([key, { prop }]): Miss => [prop, image(nearest(key, repositoriesOf(seen)))]),
    // In a policy's own output a pin may have moved to the mirror, or lost its tag.
    ...unused(policy.digests, used)
      .filter(([key, { value }]) => !seen.some(({ reference }) => isPinnedAs(reference, key, value)))
      .map(([key, { prop }]): Miss => [prop, image(nearest(key, new Set(seen.map(pinnableName))))]),
    ...unused(policy.mirrors, used).map(([prefix, { prop }]): Miss => [prop, image(nearestByPrefix(prefix, seen))]),
  ];
  return misses.map(([prop, fault]) => `${policy.where}: ${prop} matches ${fault}`);
}

/** A site only describes a kind, whose field may well be optional, so one that leads nowhere is no error. */
function unusedSiteWarnings({ where, sites, allowUnusedRules }: Policy, used: ReadonlySet<object>): string[] {
  return sites.flatMap((site, index) => {
    if (allowUnusedRules || used.has(site)) return [];
    const fault = `no ${site.kind} in the group ${show(site.apiGroup)} has ${site.path}`;
    return `${where}: sites[${index}] matches nothing: ${fault}. ${FIX}`;
  });
}

/** A rule that is listed under two keys is given once, under the first. */
function unused<T>(rules: ReadonlyMap<string, Rule<T>>, used: ReadonlySet<object>): [string, Rule<T>][] {
  const given = new Set<object>();
  return [...rules].filter(([, rule]) => !used.has(rule) && !given.has(rule) && given.add(rule));
}

function containerFault(name: string, seen: readonly Occurrence[]): string {
  const named = seen.filter(({ container }) => typeof container === 'string');
  const images = new Map(named.map(({ container, image }) => [container!, image]));
  const container = nearest(name, images.keys());
  if (container === undefined) return `no container. There is none under this policy. ${FIX}`;
  return `no container. The nearest is ${show(container)}, which runs ${images.get(container)}. ${FIX}`;
}

function imageFault({ mirrors }: Policy, suggestion: string | undefined): string {
  if (suggestion === undefined) return `no image. There is none under this policy. ${FIX}`;
  const repository = suggestion.replace(/:[^/]*$/, '');
  const fault = `no image. The nearest is ${suggestion}`;
  const mirror = [...mirrors.values()].find(({ value }) => isUnder(repository, value));
  if (!mirror) return `${fault}. ${FIX}`;
  const reason = `which is left alone, since it is under the target of ${mirror.prop}`;
  return `${fault}, ${reason}. For a rule to reach it, ${NARROWER_TARGET}.`;
}

function repositoriesOf(seen: readonly Occurrence[]): Set<string> {
  return new Set(seen.map(({ reference }) => repositoryOf(reference)));
}

function isPinnedAs({ path, tag, digest }: ImageReference, key: string, pinned: string): boolean {
  return digest === pinned && `${key}@`.includes(`/${path.split('/').at(-1)}:${tag === undefined ? '' : `${tag}@`}`);
}

function pinnableName({ reference, isPulled }: Occurrence): string {
  const hasTag = reference.tag !== undefined || (isPulled && reference.digest === undefined);
  return hasTag ? pinKeyOf(reference) : repositoryOf(reference);
}

/** Compares like with like: a prefix with as many segments of each repository. */
function nearestByPrefix(prefix: string, seen: readonly Occurrence[]): string | undefined {
  const depth = prefix.split('/').length;
  const repositories = [...repositoriesOf(seen)];
  const byPrefix = new Map(repositories.map((repository) => [repository.split('/', depth).join('/'), repository]));
  return byPrefix.get(nearest(prefix, byPrefix.keys()) ?? '');
}
