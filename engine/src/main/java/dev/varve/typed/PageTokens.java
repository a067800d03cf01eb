package dev.varve.typed;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Seals the place where a page ended, with AES-GCM. A client can neither read a token nor forge
 * one, and it is good only for the query that gave it.
 *
 * <pre>
 * token: base64url of | nonce: 12 bytes | the last entry, encrypted | tag: 16 bytes |
 * </pre>
 */
final class PageTokens {
  private static final int SECRET_BYTES = 16;
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;

  private final SecretKeySpec secret;
  private final byte[] query;

  PageTokens(byte[] secret, byte[] query) {
    this.secret = new SecretKeySpec(secret, "AES");
    this.query = query;
  }

  static byte[] newSecret() {
    return random(SECRET_BYTES);
  }

  String seal(byte[] entry) {
    byte[] nonce = random(NONCE_BYTES);
    try {
      byte[] sealed = cipher(Cipher.ENCRYPT_MODE, nonce).doFinal(entry);
      byte[] token =
          ByteBuffer.allocate(NONCE_BYTES + sealed.length).put(nonce).put(sealed).array();
      return Base64.getUrlEncoder().withoutPadding().encodeToString(token);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JVM has AES-GCM", e);
    }
  }

  byte[] open(String token) {
    try {
      byte[] bytes = Base64.getUrlDecoder().decode(token);
      return cipher(Cipher.DECRYPT_MODE, bytes)
          .doFinal(bytes, NONCE_BYTES, bytes.length - NONCE_BYTES);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw new IllegalArgumentException("The token is not from a page of this query", e);
    }
  }

  private Cipher cipher(int mode, byte[] nonce) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, secret, new GCMParameterSpec(TAG_BITS, nonce, 0, NONCE_BYTES));
    cipher.updateAAD(query);
    return cipher;
  }

  private static byte[] random(int count) {
    byte[] bytes = new byte[count];
    new SecureRandom().nextBytes(bytes);
    return bytes;
  }
}
