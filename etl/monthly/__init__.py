"""What changes a home each month: a run, a trial, exports, publishing and the demo."""
