"""Folders and buckets from which files are collected."""
