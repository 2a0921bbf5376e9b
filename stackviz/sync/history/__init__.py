"""What has landed, and what closed before syncing began?"""
