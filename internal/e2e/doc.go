// Package e2e tests the built programs as users meet them. It has only tests.
package e2e
