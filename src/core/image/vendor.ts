import { KubeObject, Sourced } from '../kube/object';
import { ObjectSet } from '../kube/object-set';
import { JsonPath } from '../util/json';
import { SplitFields } from './split';

/** What an operator adds to an image's tag for each node. It adds nothing to a reference with a digest. */
export interface NodeSuffix {
  /** How the suffix is shown where it is not known, such as `-<os>`. */
  readonly shown: string;
  /** The suffix on a node with this operating system. Absent where the system alone does not decide it. */
  on?(system: string): string | undefined;
}

export interface SiteForm {
  /** The consumer refuses `repo:tag@digest`, so a pin gives `repo@digest`. */
  readonly digestOnly?: boolean;
  /** The place cannot take a digest. The image is still locked, so that it is copied by digest. */
  readonly takesNoPin?: boolean;
  readonly nodeSuffix?: NodeSuffix;
  /** A container's image or an image volume, where no tag means `latest`. Elsewhere no tag means a repository. */
  readonly isPulled?: boolean;
  /** Nothing starts it as the objects stand. Rules change it, and it needs neither a lock entry nor a copy. */
  readonly isDormant?: boolean;
  /** The first release's search missed it, so a lock file of that time lacks it. */
  readonly isNewlyFound?: boolean;
  /** The first release's search took it for an image, so a rule or a lock entry of that time may name it. */
  readonly isMistaken?: boolean;
}

/** A field of a vendor's kind that holds an image. */
export interface VendorSite extends SiteForm {
  readonly apiGroup: string;
  readonly kind: string;
  /** A JSON Pointer, which may hold `*`. */
  readonly path: string;
}

/** A place in one object, whose form depends on what else the object says. */
export interface VendorPlace extends SiteForm {
  readonly path: JsonPath;
  /** For a reference that is split over the fields of the map at `path`. */
  readonly fields?: SplitFields;
}

/** An image that an operator has compiled in, and starts because a field of a custom resource does not name another. */
export interface DefaultImage extends SiteForm {
  readonly at: Sourced;
  /** The field that would name another. */
  readonly path: JsonPath;
  readonly image: string;
  /** Why the operator's default may be another, as a sentence. */
  readonly doubt?: string;
  /** Makes the operator start this image instead. */
  write(image: string): void;
}

/** Images that will run, and that none of the objects names. */
export interface HiddenImages {
  readonly at: Sourced;
  /** Ignoring this place accepts them. */
  readonly path: JsonPath;
  /** Sentences that give the cause and the fix. */
  readonly fault: string;
  /** There may be none after all, so it only warns, even under `strict`. */
  readonly isGuess?: boolean;
}

/** What a vendor knows about its images that no generic search can. */
export interface VendorImages {
  readonly sites?: readonly VendorSite[];
  /** Words that stand where a container's image belongs, for a webhook to replace. */
  readonly markers?: readonly string[];
  /** Called for every object, also one held as text. `cluster` is given only for an object that will be applied. */
  placesIn?(object: KubeObject, cluster?: ObjectSet): readonly VendorPlace[] | undefined;
  defaultsIn?(objects: ObjectSet): DefaultImage[];
  hiddenIn?(objects: ObjectSet): HiddenImages[];
  /** Whether an environment variable of this name holds an image, and in which form. */
  variable?(name: string): SiteForm | undefined;
  /** A name that exists only to pass a webhook: it is never changed, locked or copied. */
  isStandIn?(image: string): boolean;
  /** The names in these objects that only pass a webhook, while a variable holds the image that runs. */
  standInsIn?(objects: ObjectSet): { readonly object: KubeObject; readonly image: string }[];
  /**
   * Runs on all of one cluster's objects just before they are rewritten, and may change them. What it returns runs just
   * after, to bring related values back in step, and gives errors. `policyCount` is how many policies are above an object.
   */
  aroundRewrite?(objects: ObjectSet): (policyCount: (object: KubeObject) => number) => string[];
}

export interface ImageVendor {
  readonly images?: VendorImages;
}
