import { DNS_SUBDOMAIN } from '../../core/kube/names';
import { CertificateSource } from '../../core/operator/install/certificates';
import { InputError, propError } from '../../core/util/errors';
import { register } from '../props/read';

const BASE64 = /^[A-Za-z0-9+/]+={0,2}$/;

/** Where an operator's webhook server gets its certificate when OLM does not install it. */
export class Certificates {
  /** A self-signed Issuer and a Certificate. The cluster needs cert-manager. */
  public static certManager(): Certificates {
    return new Certificates({ type: 'cert-manager' });
  }

  /** OpenShift's service CA, which needs only annotations. */
  public static openShiftServiceCa(): Certificates {
    return new Certificates({ type: 'service-ca' });
  }

  /**
   * A certificate that you issue and renew yourself, for `<service>.<namespace>.svc`.
   *
   * @param name a Secret in the operator's namespace, with `tls.crt` and `tls.key`
   * @param caBundle the certificate of the CA that signed it, as PEM text or that text in base64
   */
  public static fromSecret(name: string, caBundle: string): Certificates {
    const where = 'Certificates.fromSecret';
    if (!DNS_SUBDOMAIN.accepts(name)) throw propError(where, 'name', name, DNS_SUBDOMAIN.fix);
    const text = typeof caBundle === 'string' ? caBundle : '';
    const isPem = text.includes('-----BEGIN ');
    const encoded = isPem ? Buffer.from(text).toString('base64') : text.replace(/\r?\n/g, '');
    if (Buffer.from(encoded, 'base64').includes('PRIVATE KEY-----')) {
      throw new InputError(`${where}: caBundle holds a private key. Give only the CA's certificate, which is public.`);
    }
    if (!BASE64.test(encoded) || encoded.length % 4 !== 0) {
      throw propError(where, 'caBundle', caBundle, "Give the CA's certificate as PEM text, or that text in base64.");
    }
    return new Certificates({ type: 'secret', secretName: name, caBundle: encoded });
  }

  /** @internal */
  public readonly _source: CertificateSource;

  private constructor(source: CertificateSource) {
    this._source = source;
  }
}
register('Certificates', Certificates);
