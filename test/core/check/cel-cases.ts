import { widgetCrd } from './schema-cases';

const text = (maxLength = 40) => ({ type: 'string', maxLength });
const list = (items: any, more = {}) => ({ type: 'array', maxItems: 10, items, ...more });
const PORT = { type: 'object', required: ['name'], properties: { name: text(), port: { type: 'integer' } } };

const SCHEMA = {
  type: 'object',
  properties: {
    name: text(),
    absent: text(),
    namespace: text(),
    'a-b': text(),
    count: { type: 'integer' },
    ratio: { type: 'number' },
    on: { type: 'boolean' },
    either: { 'x-kubernetes-int-or-string': true },
    wait: { type: 'string', format: 'duration' },
    since: { type: 'string', format: 'date-time' },
    numbers: list({ type: 'integer' }),
    tags: list(text(), { 'x-kubernetes-list-type': 'set' }),
    ports: list(PORT, { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }),
    labels: { type: 'object', maxProperties: 10, additionalProperties: text() },
    main: { ...PORT },
    spare: { ...PORT },
    free: { 'x-kubernetes-preserve-unknown-fields': true },
    long: { type: 'string' },
    many: { type: 'array', items: { type: 'string' } },
  },
};

const VALUE = {
  ...{ name: 'Wéb😀-1', namespace: 'ops', 'a-b': 'c', count: 3, ratio: 2, on: true, either: '50%', wait: '2d' },
  ...{ since: '2030-02-03T04:05:06.5+01:00', numbers: [3, 1, 2], tags: ['b', 'a'], labels: { app: 'web' } },
  ...{ ports: [{ name: 'http', port: 80 }, { name: 'dns' }], main: { name: 'm' } },
};

/** A CRD with one rule. With `runs`, the schema has a default, on which the server runs the rule as it takes the CRD. */
export function crdWithRule(rule: string, runs: boolean) {
  return widgetCrd({ ...SCHEMA, 'x-kubernetes-validations': [{ rule }], ...(runs && { default: VALUE }) });
}

const lines = (block: TemplateStringsArray) => block.raw[0].trim().split(/\n\s*/);

/** What Kubernetes 1.34 makes of each rule. */
export const CEL_CASES = {
  holds: lines`
    1 + 2 * 3 - 7 / 2 % 2 == 6 && -self.count == -3 && --3 == 3 && !!true && 0x10 == 16 && 1u + 2u == 3u
    self.ratio / 4.0 == .5 && 1e1 == 10.0 && self.count < 3.5 && 2u > 1 && -9223372036854775808 < 0
    '\x41\101\u0041\n' == "AAA\012" && r'\d' == '\\d' && '''a'b''' == "a'b" && size(b'\xff') == 1 // a comment
    self.absent == 'a' || true
    !(self.absent == 'a' && false)
    (self.on ? 'a' : self.absent) == 'a' && has(self.main.name) && !has(self.spare) && has(self.labels.app)
    self.__namespace__ == 'ops' && self.a__dash__b == 'c'
    self.namespace == 'ops'
    type(self.either) == string && type(self.count) == int && type(self.wait) == google.protobuf.Duration
    self.either != 5 && self.main != null && dyn(1) == 1.0 && [1, 2,][1] == 2 && {'a': 1}['a'] == 1
    int('-5') == -5 && int(2.9) == 2 && double('1.5') == 1.5 && bool('True') && uint(3) == 3u && string(1.5) == '1.5'
    size(self.name) == 6 && self.name.charAt(3) == '😀' && self.name.indexOf('-') == 4 && self.name.substring(1, 3) == 'éb'
    self.name.lowerAscii() == 'wéb😀-1' && ' a\t'.trim() == 'a' && 'aXaXa'.lastIndexOf('X', 2) == 1
    'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'aaa'.replace('a', '$&', 2) == '$&$&a' && self.tags.join('-') == 'b-a'
    'a1b22'.findAll('[0-9]+') == ['1', '22'] && 'a1b22'.findAll('[0-9]+', 1) == ['1'] && 'ab'.findAll('a*') == ['a', '']
    'ABC'.matches('(?i)^abc$') && matches('a', '[[:alpha:]]') && 'a' < 'b' && '\uffff' < '😀'
    '%s has %d at %.2f%%'.format(['a', 2, 1.5]) == 'a has 2 at 1.50%' && strings.quote('a"') == '"a\\""'
    self.wait == duration('48h') && duration('1h1.5s').getSeconds() == 3601 && string(duration('1m')) == '60s'
    self.since.getHours() == 3 && self.since.getHours('-02:30') == 0 && self.since.getHours('Asia/Tokyo') == 12
    self.since.getDayOfYear() == 33 && self.since.getMonth() == 1 && self.since.getMilliseconds() == 500
    self.since - timestamp('2030-02-03T03:05:06Z') == duration('500ms') && int(timestamp('1970-01-01T00:01:00Z')) == 60
    self.numbers.all(n, n > 0) && self.numbers.exists_one(n, n == 1) && self.labels.exists(key, key == 'app')
    self.numbers.map(n, n > 1, n * 2) == [6, 4] && self.ports.filter(p, has(p.port))[0].name == 'http'
    self.ports.exists(p, p.port == 80) && !self.ports.all(p, p.port == 81)
    self.numbers.all(i, n, i < 3 && n > 0) && self.labels.existsOne(key, value, value == 'web')
    self.numbers.transformList(i, n, i > 0, n + i) == [2, 4] && self.labels.transformMap(k, v, size(v)) == {'app': 3}
    self.labels.transformMapEntry(k, v, {v: k}) == {'web': 'app'}
    self.tags == ['a', 'b'] && size(self.tags + ['a', 'c']) == 3 && size(self.ports + self.ports) == 2
    self.numbers.sum() == 6 && self.numbers.min() == 1 && self.numbers.max() == 3 && !self.numbers.isSorted()
    self.numbers.indexOf(1) == 1 && [1, 1].lastIndexOf(1) == 1 && [duration('1s'), duration('2s')].sum() == duration('3s')
    sets.contains(self.numbers, [1, 1]) && sets.equivalent([1, 2], [2, 1, 1]) && !sets.intersects(self.tags, ['z'])
    self.?absent.orValue('a') == 'a' && self.?main.name.value() == 'm' && !self.?spare.?name.hasValue()
    self.labels[?'app'].value() == 'web' && self.numbers[?7].or(optional.of(1)).value() == 1
    [?self.?absent, 'a'] == ['a'] && {?'a': self.?absent} == {} && !optional.ofNonZeroValue('').hasValue()
    self.?count.optMap(n, n + 1).value() == 4 && !self.?main.optFlatMap(m, m.?port).hasValue()
    self.?name.orValue(self.absent) != '' && self.?labels['app'].hasValue() && has(self.?main.name)
    self.numbers.first().value() == 3 && self.numbers.last() == optional.of(2)
    optional.unwrap([optional.of(1), optional.none()]) == [1]
    isURL('https://u:p@example.com:80/a?b=c') && isURL('/path') && isURL('mailto:a') && isURL('https://[::1]:1')
    !isURL('example.com') && !isURL('') && !isURL('https://a b') && !isURL('https://a:b') && !isURL('/%zz') && !isURL('https://a#b')
    url('HTTPS://u@[::1]:80/a b').getHost() == '[::1]:80' && url('https://[::1]:80/').getHostname() == '::1'
    url('HTTPS://a/b c').getEscapedPath() == '/b%20c' && url('HTTPS://a').getScheme() == 'https' && url('/a').getPort() == ''
    url('https://a/?k=1&k=2&l').getQuery() == {'k': ['1', '2'], 'l': ['']}
    isQuantity('1.5Gi') && isQuantity('Mi') && !isQuantity('1 Gi') && !isQuantity('1GB') && !isQuantity('')
    quantity('1Ki').compareTo(quantity('1024')) == 0 && quantity('1').isGreaterThan(quantity('900m')) && sign(quantity('-1')) == -1
    quantity('50k').add(20).sub(quantity('20k')).asInteger() == 30020 && !quantity('1.5').isInteger()
    quantity('500m').asApproximateFloat() == 0.5 && quantity('1M').compareTo(quantity('1Mi')) == -1
    isIP('::1') && !isIP('01.2.3.4') && !isIP('::ffff:1.2.3.4') && !isIP('fe80::1%eth0') && ip('::').isUnspecified()
    ip('127.1.1.1').isLoopback() && ip('ff02::1').isLinkLocalMulticast() && ip('169.254.0.1').isLinkLocalUnicast()
    ip('10.0.0.1').isGlobalUnicast() && !ip('255.255.255.255').isGlobalUnicast() && ip('2001:db8::1').family() == 6
    ip.isCanonical('2001:db8::a') && !ip.isCanonical('2001:DB8::A') && string(ip('2001:db8:0:0:0:0:0:1')) == '2001:db8::1'
    cidr('10.0.0.1/8').containsIP('10.9.9.9') && cidr('10.0.0.0/8').containsCIDR('10.1.0.0/16') && !isCIDR('10.0.0.0/33')
    cidr('10.0.0.1/8').masked() == cidr('10.0.0.0/8') && cidr('::1/64').ip() == ip('::1') && !cidr('::/0').containsIP('1.1.1.1')
    isSemver('1.2.3-rc.1+b') && !isSemver('v1.2.3') && !isSemver('1.2') && isSemver('v01.2', true) && semver('1.2.3').minor() == 2
    semver('1.10.0').isGreaterThan(semver('1.9.0')) && semver('1.0.0-a').isLessThan(semver('1.0.0'))
    !format.dns1123Label().validate('a-1').hasValue() && format.dns1035Label().validate('1a').hasValue()
    !format.dns1123LabelPrefix().validate('a-').hasValue() && !format.named('colour').hasValue()
    format.named('qualifiedName').value().validate('a/b/c').hasValue() && format.uuid().validate('a').hasValue()
    !has(self.long) || self.long.matches('^a+$')
    !has(self.many) || self.many.all(item, item != '')
  `,
  fails: lines`
    self.absent == 'a'
    self.labels['other'] == 'a'
    self.numbers[3] == 1
    self.ports.all(p, p.port == 80)
    self.count / 0 == 1
    9223372036854775807 + self.count > 0
    int(self.name) == 1
    self.either > 1
    ['a', 'b'] == self.tags
    self.name.substring(9) == ''
    self.?absent.value() == ''
    self.numbers.max() == 0
    url(self.name).getHost() == ''
    quantity('1.5').asInteger() == 1
    ip(self.name).family() == 4
    semver(self.name).major() == 1
  `,
  isRefused: lines`
    self.name != ‘sour’
    self.name = 'a'
    self.name == 'a
    self.name.matches('\d')
    self.name.matches('(?=a)')
    self.name.find('[') == ''
    (self.on
    self.on and self.on
    self.count
    self.either
    self.nmae == 'a'
    has(self.main.prot)
    has(self)
    has(self.labels['app'])
    has(self.free)
    self.a-b == 'c'
    name == 'a'
    self.name.first == 'a'
    self.count == '3'
    self.count == 3.0
    self.ratio + 1 > 0.0
    self.name == null
    self.numbers == null
    self.main == self.spare
    self.wait == '2d'
    self.name.length() > 0
    self.name.startswith('a')
    self.name.reverse() == 'a'
    self.numbers.contains(1)
    self.numbers.sort() == [1]
    self.numbers.existsOne(n, n == 1)
    self.count.all(n, true)
    self.numbers.all(n, n)
    self.numbers.all(1, true)
    self.name in [1, 2]
    self.name in ['a', 1]
    self.on ? 1 : 'a'
    self.name && true
    !-self.count
    self.?name == 'a'
    self.?count.orValue('a') == 'a'
    quantity('1').sign() == 1
    quantity('1') > quantity('0')
    self.wait > duration('1d')
    self.since > timestamp('2030')
    self.count < 9223372036854775808
    cel.bind(a, 1, a == 1)
    self.many.all(item, item.contains('a'))
    self.many.all(a, self.many.exists_one(b, a == b))
    self.long.contains(self.long)
    ('a' + string(self.count)).size() > 0
  `,
};
