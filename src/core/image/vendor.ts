import { KubeObject } from '../kube/object';
import { ObjectSet } from '../kube/object-set';

export interface SiteForm {
  /** The consumer refuses `repo:tag@digest`, so a pin gives `repo@digest`. */
  readonly digestOnly?: boolean;
}

/** A field of a vendor's kind that holds an image. */
export interface VendorSite extends SiteForm {
  readonly apiGroup: string;
  readonly kind: string;
  /** A JSON Pointer, which may hold `*`. */
  readonly path: string;
}

/** What a vendor knows about its images that no generic search can. */
export interface VendorImages {
  readonly sites?: readonly VendorSite[];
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
