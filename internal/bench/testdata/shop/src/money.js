'use strict';

/** Returns the total of some amounts in cents. */
function sum(amounts) {
  return amounts.reduce((total, amount) => total + amount, 0);
}

/** Returns a percentage of an amount, with half a cent rounded up. */
function percentOf(cents, percent) {
  return Math.floor((cents * percent + 50) / 100);
}

/** Returns an amount as a customer reads it, such as "12.50". */
function format(cents) {
  const sign = cents < 0 ? '-' : '';
  const whole = Math.floor(Math.abs(cents) / 100);
  const part = String(Math.abs(cents) % 100).padStart(2, '0');
  return `${sign}${whole}.${part}`;
}

module.exports = { sum, percentOf, format };
