/** How much of its application's life an operator handles. Each level includes those before it. */
export enum CapabilityLevel {
  /** Installs and configures it. */
  BASIC_INSTALL = 'Basic Install',
  /** Upgrades it. */
  SEAMLESS_UPGRADES = 'Seamless Upgrades',
  /** Backs it up and recovers it. */
  FULL_LIFECYCLE = 'Full Lifecycle',
  /** Gives metrics and alerts. */
  DEEP_INSIGHTS = 'Deep Insights',
  /** Scales and tunes it. */
  AUTO_PILOT = 'Auto Pilot',
}

/** Who publishes an operator. */
export interface OperatorProvider {
  /** The organisation's name. */
  readonly name: string;

  /**
   * Its web site.
   *
   * @default - no link
   */
  readonly url?: string;
}

/** A link on an operator's page. */
export interface OperatorLink {
  /** The link's text. */
  readonly name: string;

  /** Where it leads. */
  readonly url: string;
}

/** Someone to contact about an operator. */
export interface OperatorMaintainer {
  /** A person or a team. */
  readonly name: string;

  /** Their address. */
  readonly email: string;
}

/** What OperatorHub and OpenShift's console show of an operator. A plain install uses none of it. */
export interface OperatorListing {
  /**
   * The title of its page.
   *
   * @default - the name
   */
  readonly displayName?: string;

  /**
   * The text of its page, in Markdown.
   *
   * @default - no text
   */
  readonly description?: string;

  /**
   * Who publishes it. OperatorHub demands this.
   *
   * @default - nobody is named
   */
  readonly provider?: OperatorProvider;

  /**
   * The path of an SVG, PNG, JPEG or GIF file.
   *
   * @default - the console's own icon
   */
  readonly icon?: string;

  /**
   * Links to its documentation and source.
   *
   * @default - no links
   */
  readonly links?: OperatorLink[];

  /**
   * Whom to contact.
   *
   * @default - nobody is named
   */
  readonly maintainers?: OperatorMaintainer[];

  /**
   * Words that a search finds it by.
   *
   * @default - only its name
   */
  readonly keywords?: string[];

  /**
   * The catalog's categories that it is listed under, such as `Database`.
   *
   * @default - no category
   */
  readonly categories?: string[];

  /**
   * How much it does.
   *
   * @default - not stated
   */
  readonly capabilities?: CapabilityLevel;

  /**
   * How mature it is, such as `alpha` or `stable`.
   *
   * @default - not stated
   */
  readonly maturity?: string;

  /**
   * The oldest Kubernetes that OLM installs it on, with all three numbers: `1.27.0`.
   *
   * @default - any
   */
  readonly minKubeVersion?: string;

  /**
   * Custom resources that a console offers as a start. They become the `alm-examples` annotation.
   *
   * @default - no examples
   */
  readonly examples?: any[];

  /**
   * More annotations for the CSV, such as `repository`, `support` or `createdAt`.
   *
   * @default - no others; `createdAt` is never taken from the clock
   */
  readonly annotations?: Record<string, string>;
}
