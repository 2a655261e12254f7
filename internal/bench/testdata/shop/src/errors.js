'use strict';

/** A mistake that the customer can mend. `code` is stable, and `message` is for people. */
class ShopError extends Error {
  constructor(code, message) {
    super(message);
    this.name = 'ShopError';
    this.code = code;
  }
}

module.exports = { ShopError };
