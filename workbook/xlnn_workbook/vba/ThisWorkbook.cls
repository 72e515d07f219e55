Option Explicit

Private WithEvents Host As Application
Private described As Boolean

Private Sub Workbook_Open()
    Set Host = Application
    If Not ActiveWorkbook Is Nothing Then
        Host_WorkbookOpen ActiveWorkbook
        Host_WorkbookActivate ActiveWorkbook
    End If
End Sub

Private Sub Host_WorkbookOpen(ByVal Wb As Workbook)
    On Error Resume Next
    nnJobs.OfferIfWaiting Wb
End Sub

' MacroOptions fails while every workbook is hidden, and in some versions while this one is an add-in.
Private Sub Host_WorkbookActivate(ByVal Wb As Workbook)
    If described Then Exit Sub
    described = True
    On Error Resume Next
    XlnnDescribeFunctions
    If Err.Number <> 0 Then
        ThisWorkbook.IsAddin = False
        XlnnDescribeFunctions
        ThisWorkbook.IsAddin = True
        Wb.Activate
    End If
    ThisWorkbook.Saved = True
End Sub
