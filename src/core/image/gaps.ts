import { groupKindOf, groupOf, KubeObject, Sourced } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { EXTENSION_KIND, SUBSCRIPTION_KIND } from '../kube/olm';
import { show } from '../util/errors';
import { formatPointer, Json, JsonPath, valueAt } from '../util/json';
import { describeOrigin, originAt } from '../util/origin';
import { HostFinder } from './leftovers';
import { isForShow, Location, Occurrence, pulledNamesOf } from './places';
import { isUnder, Policy } from './policy';
import {
  DOCKER_HUB,
  formatReference,
  ImageReference,
  normalizeReference,
  parseReference,
  repositoryOf,
} from './reference';
import type { RewriteContext } from './rewriter';
import { coversPlace } from './sites';
import { HiddenImages } from './vendor';

const MASKED_TEMPLATE = /\${4,}/g;
const IN_CLUSTER = /\.svc(?:\.cluster\.local)?(?::\d+)?$/;

/** Where each of OLM's kinds names the package that it installs. */
const PACKAGE_FIELDS: Readonly<Record<string, JsonPath>> = {
  [SUBSCRIPTION_KIND]: ['spec', 'name'],
  [EXTENSION_KIND]: ['spec', 'source', 'catalog', 'packageName'],
};

/** The operators that OLM installs from a catalog, bar the packages whose catalog the app itself writes and serves. */
export function installedFromCatalogs(objects: ObjectSet, ownPackages: ReadonlySet<string>): HiddenImages[] {
  const isServed = ({ kind, spec }: KubeObject): boolean =>
    kind === 'Subscription'
      ? objects.ofKind('CatalogSource.operators.coreos.com').some(({ object }) => object.metadata.name === spec.source)
      : objects.ofKind('ClusterCatalog.olm.operatorframework.io').length > 0;
  return Object.entries(PACKAGE_FIELDS).flatMap(([groupKind, path]) =>
    objects.ofKind(groupKind).flatMap((at): HiddenImages | [] => {
      const name = valueAt(at.object, path);
      if (ownPackages.has(name) && isServed(at.object)) return [];
      const cause = `OLM takes the images of ${show(name)} from a catalog, where no policy reaches them`;
      return { at, path, fault: `${cause}. Install it from its bundle, or mirror that catalog.` };
    }),
  );
}

/**
 * Reports each way in which an image may still be pulled from outside, for one set of nested policies: as an error
 * under `strict`, and else as a warning if there are mirrors.
 */
export class Gaps {
  public readonly isStrict: boolean;
  public readonly isWatching: boolean;
  public readonly hosts?: HostFinder;
  private readonly sourceHosts: readonly string[];
  private readonly targets: readonly string[];
  private readonly ignored: ReadonlySet<string>;
  private document: Sourced<Json> = { object: {}, origin: {} };
  private cluster?: ObjectSet;

  /** @param policies the nearest first */
  constructor(
    private readonly policies: readonly Policy[],
    private readonly context: RewriteContext,
  ) {
    const mirrors = policies.flatMap((policy) => [...policy.mirrors]);
    this.isStrict = policies.find(({ strict }) => strict !== undefined)?.strict ?? false;
    this.isWatching = this.isStrict || mirrors.length > 0;
    this.sourceHosts = [...new Set(mirrors.map(([prefix]) => hostOf(prefix)))];
    this.targets = mirrors.map(([, { value }]) => value);
    this.hosts = mirrors.length > 0 ? new HostFinder(this.sourceHosts) : undefined;
    this.ignored = new Set(policies.flatMap(({ ignored }) => [...ignored]));
  }

  /** Names the document that the next locations are in. */
  public enter(document: Sourced<Json>, cluster?: ObjectSet): void {
    this.document = document;
    this.cluster = cluster;
  }

  public describe({ path, pointer }: Location): string {
    return `${describeOrigin(originAt(this.document.origin, path))} ${pointer}`;
  }

  public isIgnored(reference: ImageReference): boolean {
    const { ignored } = this;
    return ignored.size > 0 && (ignored.has(repositoryOf(reference)) || ignored.has(normalizeReference(reference)));
  }

  public ignoresPlace(object: KubeObject, path: JsonPath): boolean {
    return this.policies.some(({ ignoredSites }) => ignoredSites.some((site) => coversPlace(site, object, path)));
  }

  /** An image that no mirror has moved. */
  public unmirrored(image: ImageReference, locate: () => Location): void {
    // copy-list says this itself.
    if (!this.isWatching || this.context.isCollecting || this.isInside(image)) return;
    // A warning for each registry is enough, where it may well be meant to stay.
    const subject = `unmirrored ${this.isStrict ? repositoryOf(image) : image.registry}`;
    if (this.reports.has(subject)) return;
    const location = locate();
    if (isForShow(location)) return;
    const fix = `Add ${show(image.registry)} to mirrors, or list ${show(image.name)} in ignore.`;
    this.report(
      subject,
      location,
      `no mirror covers ${formatReference(image)}, so it is pulled from its source. ${fix}`,
    );
  }

  /** A repository that is mirrored, and that cannot be copied since the operator chooses the tag. */
  public unknownTag(image: ImageReference, mirror: string, place: Occurrence, locate: () => Location): void {
    const location = locate();
    const isAccepted = this.ignored.has(repositoryOf(parseReference(mirror) ?? image));
    if (isAccepted || this.context.isCollecting || isForShow(location) || this.isIdleCrd() || this.isVendorsCrd()) {
      return;
    }
    const [shown] = pulledNamesOf({ ...place, image: image.name, reference: image });
    const fix = place.nodeSuffix?.on
      ? 'Set nodeOperatingSystems to the systems of the nodes, such as ["ubuntu24.04"]. Or copy'
      : place.nodeSuffix || place.isPrefix
        ? 'Copy'
        : 'If a field holds the tag, name the fields in sites. Or copy';
    const fault = `${place.isPrefix ? 'the images below' : 'the tag of'} ${shown} cannot be known, so the mirror may lack ${place.isPrefix ? 'them' : 'it'}`;
    const wayOut = `${fix} what the operator pulls yourself, and list ${show(mirror)} in ignore.`;
    this.report(`tag ${mirror}`, location, `${fault}. ${wayOut}`);
  }

  /** A string that the search did not take for an image. */
  public leftover(text: string, hasHost: boolean, locate: () => Location): void {
    const reference = parseReference(text) ?? parseReference(/^[^/]*(?:\/[\w./-]*\w)?/.exec(text)![0]);
    if (reference && this.isIgnored(reference)) return;
    if (
      this.targets.some((target) => isUnder(text, target) || (reference && isUnder(repositoryOf(reference), target)))
    ) {
      return;
    }
    if (this.isVendorsCrd()) return;
    const location = locate();
    if (!hasHost && (isForShow(location) || !(this.isStrict || this.sourceHosts.includes(DOCKER_HUB)))) return;
    const cause = hasHost ? 'starts with a host that mirrors names' : 'may be an image';
    const fix = `If it is an image, name its place in sites, or write the mirror's name there. If not, ${this.ignoring(location.path)}.`;
    this.report(
      `leftover ${text}`,
      location,
      `${show(text.replace(MASKED_TEMPLATE, '{{…}}'))} ${cause}, and no rule reaches it. ${fix}`,
    );
  }

  /** An image that an operator starts by a default which no field can be given for. */
  public implicit(madeFrom: Sourced, image: ImageReference): void {
    if (this.context.isCollecting || this.isInside(image)) return;
    const fault = `the operator starts ${formatReference(image)} by default, and will pull it from there. Name it in the custom resource.`;
    this.hidden({ at: madeFrom, path: ['spec'], fault });
  }

  public hidden({ at, path, fault, isGuess }: HiddenImages): void {
    if (!this.isWatching || this.ignoresPlace(at.object, path)) return;
    this.enter(at);
    const location = { path, pointer: formatPointer(path) };
    const text = `${fault} To accept that, ${this.ignoring(path)}.`;
    // A guess is about a kind, of which an app may have thousands.
    if (isGuess) this.report(`${groupKindOf(at.object)} ${fault}`, location, text, this.context.warnings);
    else this.report(`${this.describe(location)} ${fault}`, location, text);
  }

  /** `lock` must be able to run an app that is not yet closed. */
  private get reports(): Map<string, string> {
    return this.isStrict && !this.context.isCollecting ? this.context.errors : this.context.warnings;
  }

  private report(subject: string, location: Location, fault: string, reports = this.reports): void {
    if (!reports.has(subject)) reports.set(subject, `${this.describe(location)}: ${fault}`);
  }

  private ignoring(path: JsonPath): string {
    const { apiVersion, kind } = this.document.object;
    if (typeof apiVersion !== 'string') return 'list it in ignore';
    const site = `apiGroup: ${show(groupOf({ apiVersion }))}, kind: ${show(kind)}, path: ${show(formatPointer(path))}`;
    return `add { ${site} } to ignore`;
  }

  /** The cluster reaches its own registry, and the whole of a mirror's unless that is a source too. */
  private isInside(image: ImageReference): boolean {
    const { registry } = image;
    if (IN_CLUSTER.test(registry) || this.targets.some((target) => isUnder(repositoryOf(image), target))) return true;
    return !this.sourceHosts.includes(registry) && this.targets.some((target) => hostOf(target) === registry);
  }

  /** Whether the document is a CRD of which the objects have no resource, so that its defaults start nothing. */
  private isIdleCrd(): boolean {
    const resource = resourceOf(this.document.object);
    return resource !== undefined && !this.cluster?.ofKind(groupKindOf(resource)).length;
  }

  /** Whether the document is the CRD of a kind that a vendor reads, defaults and all. */
  private isVendorsCrd(): boolean {
    const resource = resourceOf(this.document.object);
    return resource !== undefined && this.context.vendors.some(({ images }) => images?.placesIn?.(resource));
  }
}

/** An empty resource of the kind that a CRD defines. */
function resourceOf({ kind, spec }: Json): KubeObject | undefined {
  if (kind !== 'CustomResourceDefinition' || typeof spec?.group !== 'string') return undefined;
  return { apiVersion: `${spec.group}/v1`, kind: spec.names?.kind, metadata: {} };
}

function hostOf(prefix: string): string {
  return prefix.split('/', 1)[0];
}
