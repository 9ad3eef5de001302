"""Handing the results over: tables for analysts, and the report for advisers."""
