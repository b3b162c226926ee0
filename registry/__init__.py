"""The record of a trial, and the rules that it lives by."""
