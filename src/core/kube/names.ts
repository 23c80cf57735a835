/** One of Kubernetes' rules for names, with the fix to offer when a value breaks it. */
export interface NameFormat {
  readonly fix: string;
  accepts(value: unknown): boolean;
}

function format(pattern: RegExp, maxLength: number, fix: string): NameFormat {
  return { accepts: (value) => typeof value === 'string' && value.length <= maxLength && pattern.test(value), fix };
}

/** Namespaces, containers, volumes. */
export const DNS_LABEL = format(
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/,
  63,
  'Use at most 63 lower-case letters, digits and "-", with a letter or digit at each end.',
);

/** Services, and the names that a CRD gives. */
export const DNS_1035_LABEL = format(
  /^[a-z]([-a-z0-9]*[a-z0-9])?$/,
  63,
  'Use at most 63 lower-case letters, digits and "-", with a letter first and a letter or digit last.',
);

/** The names of most objects. */
export const DNS_SUBDOMAIN = format(
  /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/,
  253,
  'Use at most 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end.',
);

export const LONGEST_LABEL_VALUE = 63;

export const LABEL_VALUE = format(
  /^([A-Za-z0-9]([-\w.]*[A-Za-z0-9])?)?$/,
  LONGEST_LABEL_VALUE,
  'Use a string of at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end.',
);

/** Label, annotation and taint keys. */
export const LABEL_KEY: NameFormat = {
  accepts(value: unknown): boolean {
    if (typeof value !== 'string') return false;
    const slash = value.indexOf('/');
    const name = value.slice(slash + 1);
    return name !== '' && LABEL_VALUE.accepts(name) && (slash < 0 || DNS_SUBDOMAIN.accepts(value.slice(0, slash)));
  },
  fix: 'Use "name" or "example.com/name", where the name is at most 63 letters, digits, "-", "_" and ".", with a letter or digit at each end.',
};
